# The operator patches a repair for its labels. Only a person writes its spec, which holds the approval.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: mcremediation-repairs
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [mcremediation.io], apiVersions: ["*"], operations: [CREATE, UPDATE], resources: [mcrepairs]}
  matchConditions:
  - name: only-the-operator
    expression: request.userInfo.username == 'system:serviceaccount:mcremediation:mcremediation-manager'
  validations:
  - message: the operator may not write a repair's spec
    expression: >-
      object.?spec.orValue({}) == (oldObject == null ? {} : oldObject.?spec.orValue({}))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: mcremediation-repairs
spec:
  policyName: mcremediation-repairs
  validationActions: [Deny]
