# CreateFIPSConfig creates a config with no contents.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: mcremediation-fips-config
  annotations:
    mcremediation.io/actions: CreateFIPSConfig
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [machineconfiguration.openshift.io], apiVersions: ["*"], operations: [CREATE], resources: [machineconfigs]}
  matchConditions:
  - name: only-the-operator
    expression: request.userInfo.username == 'system:serviceaccount:mcremediation:mcremediation-manager'
  validations:
  - message: the operator may create only a MachineConfig that holds nothing but fips
    expression: >-
      has(object.spec) && dyn(object.spec).all(k, k == 'fips') && object.spec.fips
  - message: the FIPS config has a fixed form of name, no owner and one annotation
    expression: >-
      object.metadata.name.matches('^0[01]?-+fips-') && !has(object.metadata.ownerReferences) && !has(object.metadata.finalizers) &&
      object.metadata.?annotations.orValue({}).all(k, k == 'mcremediation.io/created-for-pool')
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: mcremediation-fips-config
spec:
  policyName: mcremediation-fips-config
  validationActions: [Deny]
---
# QuarantineConfig moves labels into an annotation, and an undo moves them back.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: mcremediation-quarantine
  annotations:
    mcremediation.io/actions: QuarantineConfig
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [machineconfiguration.openshift.io], apiVersions: ["*"], operations: [UPDATE], resources: [machineconfigs]}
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
      oldObject.metadata.?labels.orValue({})
  - name: after
    expression: >-
      object.metadata.?labels.orValue({})
  - name: saved
    expression: >-
      variables.new[?'mcremediation.io/quarantined-labels'].orValue('')
  - name: savedBefore
    expression: >-
      variables.old[?'mcremediation.io/quarantined-labels'].orValue('')
  - name: taken
    expression: >-
      variables.before.filter(k, !(k in variables.after)).map(k, '"' + k + '":"' + variables.before[k] + '"')
  validations:
  - message: the operator may change nothing of a MachineConfig but its labels and their saved copy
    expression: >-
      variables.new.all(k, k == 'mcremediation.io/quarantined-labels' || k in variables.old && variables.old[k] == variables.new[k]) &&
      variables.old.all(k, k == 'mcremediation.io/quarantined-labels' || k in variables.new) &&
      object.?spec == oldObject.?spec &&
      object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences &&
      object.metadata.?finalizers == oldObject.metadata.?finalizers
  - message: the saved copy must be just the labels that are taken off
    expression: >-
      size(variables.taken) == 0 ? variables.saved in ['', variables.savedBefore] :
      variables.taken.all(pair, variables.saved.contains(pair)) && size(variables.saved) == size(variables.taken.join(',')) + 2
  - message: only a saved label may be put on
    expression: >-
      variables.after.all(k, k in variables.before && variables.before[k] == variables.after[k] ||
      variables.savedBefore.contains('"' + k + '":"' + variables.after[k] + '"'))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: mcremediation-quarantine
spec:
  policyName: mcremediation-quarantine
  validationActions: [Deny]
---
# A quarantine touches the pools, so that they are rendered again.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: mcremediation-pools
  annotations:
    mcremediation.io/actions: QuarantineConfig
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [machineconfiguration.openshift.io], apiVersions: ["*"], operations: [UPDATE], resources: [machineconfigpools]}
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
  validations:
  - message: the operator may change nothing of a pool but its render request
    expression: >-
      variables.new.all(k, k == 'mcremediation.io/render-request' || k in variables.old && variables.old[k] == variables.new[k]) &&
      variables.old.all(k, k == 'mcremediation.io/render-request' || k in variables.new) &&
      object.?spec == oldObject.?spec && object.metadata.?labels == oldObject.metadata.?labels &&
      object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences &&
      object.metadata.?finalizers == oldObject.metadata.?finalizers
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: mcremediation-pools
spec:
  policyName: mcremediation-pools
  validationActions: [Deny]
