# HoldControlPlane switches the strategy, and SyncControlPlaneTemplate changes the provider spec.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: mcremediation-machine-set
  annotations:
    mcremediation.io/actions: HoldControlPlane,SyncControlPlaneTemplate
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [machine.openshift.io], apiVersions: ["*"], operations: [UPDATE], resources: [controlplanemachinesets]}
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
  - name: before
    expression: >-
      dyn(oldObject.spec.template.machines_v1beta1_machine_openshift_io)
  - name: after
    expression: >-
      dyn(object.spec.template.machines_v1beta1_machine_openshift_io)
  validations:
  - message: the operator may change nothing of the set's metadata but its record of the hold
    expression: >-
      variables.new.all(k, k == 'mcremediation.io/hold' || k in variables.old && variables.old[k] == variables.new[k]) &&
      variables.old.all(k, k == 'mcremediation.io/hold' || k in variables.new) &&
      object.metadata.?labels == oldObject.metadata.?labels &&
      object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences &&
      object.metadata.?finalizers == oldObject.metadata.?finalizers
  - message: the operator may change nothing of the set's spec but its strategy and its provider spec
    expression: >-
      object.spec.?state == oldObject.spec.?state && object.spec.replicas == oldObject.spec.replicas &&
      object.spec.selector == oldObject.spec.selector && object.spec.?machineNamePrefix == oldObject.spec.?machineNamePrefix &&
      variables.after.?metadata == variables.before.?metadata && variables.after.?failureDomains == variables.before.?failureDomains &&
      size(variables.after.spec) == size(variables.before.spec) &&
      variables.after.spec.all(k, k == 'providerSpec' || k in variables.before.spec && variables.after.spec[k] == variables.before.spec[k])
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: mcremediation-machine-set
spec:
  policyName: mcremediation-machine-set
  validationActions: [Deny]
