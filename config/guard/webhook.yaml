# Optional: gives the verdict of oc mcr check at oc apply and oc delete. See docs/guard.md.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: mcremediation-guard
  annotations:
    service.beta.openshift.io/inject-cabundle: "true"
webhooks:
- name: guard.mcremediation.io
  admissionReviewVersions: [v1]
  clientConfig:
    service: {namespace: mcremediation, name: mcremediation-guard, path: /guard}
  failurePolicy: Ignore
  timeoutSeconds: 2
  sideEffects: None
  rules:
  - apiGroups: [machineconfiguration.openshift.io]
    apiVersions: [v1]
    operations: [CREATE, UPDATE, DELETE]
    resources: [machineconfigs, machineconfigpools]
    scope: Cluster
  # These never wait for the manager. Before OpenShift 4.14, which has no such field, the manager lets them through itself.
  matchConditions:
  - name: not-the-cluster-itself
    expression: >-
      !request.userInfo.username.matches('^system:(kube-controller-manager$|serviceaccount:(mcremediation|kube-system|openshift-[^:]*):)') ||
      request.userInfo.username.matches('^system:serviceaccount:openshift-(gitops|pipelines):')
