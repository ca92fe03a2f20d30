# RebuildImage asks for a build and puts that on record. It names the build only where the MCO's own note of it has been lost.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: mcremediation-image-configs
  annotations:
    mcremediation.io/actions: RebuildImage
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [machineconfiguration.openshift.io], apiVersions: ["*"], operations: [UPDATE], resources: [machineosconfigs]}
  matchConditions:
  - name: only-the-operator
    expression: request.userInfo.username == 'system:serviceaccount:mcremediation:mcremediation-manager'
  variables:
  - name: old
    expression: >-
      oldObject.metadata.?annotations.orValue({})
  - name: new
    expression: >-
      object.metadata.?annotations.orValue({})
  - name: build
    expression: >-
      variables.new[?'machineconfiguration.openshift.io/current-machine-os-build'].orValue('')
  - name: buildBefore
    expression: >-
      variables.old[?'machineconfiguration.openshift.io/current-machine-os-build'].orValue('')
  - name: free
    expression: >-
      ['machineconfiguration.openshift.io/rebuild', 'machineconfiguration.openshift.io/current-machine-os-build', 'mcremediation.io/rebuilt']
  validations:
  - message: the operator may change nothing of a MachineOSConfig but its request for a build, and the record of that
    expression: >-
      variables.new.all(k, k in variables.free || k in variables.old && variables.old[k] == variables.new[k]) &&
      variables.old.all(k, k in variables.new) && variables.buildBefore in ['', variables.build] &&
      object.?spec == oldObject.?spec && object.metadata.?labels == oldObject.metadata.?labels &&
      object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences &&
      object.metadata.?finalizers == oldObject.metadata.?finalizers
  - message: the request must put the current build on record, and that must not be on record yet
    expression: >-
      'machineconfiguration.openshift.io/rebuild' in variables.new && variables.build != '' &&
      (',' + variables.new[?'mcremediation.io/rebuilt'].orValue('')).contains(',' + variables.build + '/') &&
      !(',' + variables.old[?'mcremediation.io/rebuilt'].orValue('')).contains(',' + variables.build + '/')
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: mcremediation-image-configs
spec:
  policyName: mcremediation-image-configs
  validationActions: [Deny]
