# RetargetNode sets one annotation.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: mcremediation-nodes
  annotations:
    mcremediation.io/actions: RetargetNode
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: ["*"], operations: [UPDATE], resources: [nodes]}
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
  - message: the operator may change nothing of a node but its desiredConfig
    expression: >-
      variables.new.all(k, k == 'machineconfiguration.openshift.io/desiredConfig' || k in variables.old && variables.old[k] == variables.new[k]) &&
      variables.old.all(k, k == 'machineconfiguration.openshift.io/desiredConfig' || k in variables.new) &&
      object.?spec == oldObject.?spec && object.metadata.?labels == oldObject.metadata.?labels &&
      object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences &&
      object.metadata.?finalizers == oldObject.metadata.?finalizers
  - message: desiredConfig must name a rendered config
    expression: >-
      variables.new[?'machineconfiguration.openshift.io/desiredConfig'].orValue('').startsWith('rendered-')
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: mcremediation-nodes
spec:
  policyName: mcremediation-nodes
  validationActions: [Deny]
