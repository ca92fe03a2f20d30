# The agent's pod has one fixed shape.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: mcremediation-agent-pod
  annotations:
    mcremediation.io/actions: RestoreFiles,ForceReapply,RedoOSUpdate,ClearOSTransaction
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: ["*"], operations: [CREATE], resources: [pods]}
  matchConditions:
  - name: only-the-operator
    expression: request.userInfo.username == 'system:serviceaccount:mcremediation:mcremediation-manager'
  variables:
  - name: container
    expression: >-
      object.spec.containers[0]
  # These tasks run the host's rpm-ostree, which needs the host's processes and sockets.
  - name: runsPrograms
    expression: >-
      variables.container.?args[?0].orValue('') in ['redo-os-update', 'clear-os-transaction']
  validations:
  - message: the operator may start only the agent's pod
    expression: >-
      object.spec.serviceAccountName == 'mcremediation-agent' && object.spec.restartPolicy == 'Never' && has(object.spec.nodeName) &&
      object.spec.?automountServiceAccountToken == optional.of(false) && size(object.spec.containers) == 1 &&
      !has(object.spec.initContainers) && !has(object.spec.ephemeralContainers) &&
      (variables.runsPrograms || !object.spec.?hostNetwork.orValue(false) && !object.spec.?hostPID.orValue(false)) && !object.spec.?hostIPC.orValue(false)
  - message: the agent's container runs the agent, and nothing else
    expression: >-
      variables.container.command == ['/node-agent'] &&
      variables.container.args[0] in ['restore-files', 'check-files', 'force-reapply', 'withdraw-force', 'redo-os-update', 'clear-os-transaction'] &&
      variables.container.args.all(a, a.matches('^(restore-files|force-reapply|withdraw-force|check-files|redo-os-update|clear-os-transaction|--root=/host|--termination-log=/dev/termination-log|--(boot-id|timeout|step-id|config|abandoned|redo)=[A-Za-z0-9._-]+)$')) &&
      variables.container.terminationMessagePath == '/dev/termination-log' &&
      !has(variables.container.env) && !has(variables.container.envFrom) && !has(variables.container.lifecycle) &&
      !has(variables.container.livenessProbe) && !has(variables.container.readinessProbe) && !has(variables.container.startupProbe)
  # make dist puts in the repository of IMAGE. Any tag or digest will do, so that an upgrade needs no new policy.
  - message: the agent's image must be from the operator's repository
    expression: >-
      [':', '@'].exists(separator, variables.container.image.startsWith('registry.example/mcremediation' + separator))
  - message: the agent mounts the host at /host, and nothing else
    expression: >-
      size(object.spec.volumes) == 1 && object.spec.volumes[0].?hostPath.?path == optional.of('/') &&
      variables.container.volumeMounts.all(m, m.mountPath == '/host' && !has(m.subPath) && !has(m.subPathExpr))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: mcremediation-agent-pod
spec:
  policyName: mcremediation-agent-pod
  validationActions: [Deny]
---
# It deletes no other pod in its own namespace. blocking-pods.yaml is about all the others.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: mcremediation-agent-removal
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [""], apiVersions: ["*"], operations: [DELETE], resources: [pods]}
  matchConditions:
  - name: only-the-operator
    expression: request.userInfo.username == 'system:serviceaccount:mcremediation:mcremediation-manager'
  - name: its-own-namespace
    expression: request.namespace == 'mcremediation'
  validations:
  - message: the operator may delete only an agent's pod
    expression: >-
      oldObject.spec.?serviceAccountName == optional.of('mcremediation-agent')
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: mcremediation-agent-removal
spec:
  policyName: mcremediation-agent-removal
  validationActions: [Deny]
