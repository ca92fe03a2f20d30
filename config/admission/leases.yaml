# OLM cannot grant a right in one other namespace, so the right to Leases is cluster-wide.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: mcremediation-leases
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [coordination.k8s.io], apiVersions: ["*"], operations: [CREATE, UPDATE, DELETE], resources: [leases]}
  matchConditions:
  - name: only-the-operator
    expression: request.userInfo.username == 'system:serviceaccount:mcremediation:mcremediation-manager'
  variables:
  - name: name
    expression: >-
      (object != null ? object : oldObject).metadata.name
  validations:
  - message: the operator may write only node Leases of medik8s, and its leader Lease
    expression: >-
      request.namespace == 'medik8s-leases' && variables.name.startsWith('node-') ||
      request.namespace == 'mcremediation' && variables.name == 'mcremediation-leader'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: mcremediation-leases
spec:
  policyName: mcremediation-leases
  validationActions: [Deny]
---
# Whichever remediator first needs the namespace for Leases creates it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: mcremediation-namespaces
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: ["*"], operations: [CREATE], resources: [namespaces]}
  matchConditions:
  - name: only-the-operator
    expression: request.userInfo.username == 'system:serviceaccount:mcremediation:mcremediation-manager'
  validations:
  - message: the operator may create only the plain namespace medik8s-leases
    expression: >-
      object.metadata.name == 'medik8s-leases' && object.metadata.?labels.orValue({}).all(k, k == 'kubernetes.io/metadata.name')
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: mcremediation-namespaces
spec:
  policyName: mcremediation-namespaces
  validationActions: [Deny]
