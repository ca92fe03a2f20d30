capturedAt: "2026-12-25T16:41:02Z"
files:
  /run/machine-config-daemon-force: |
    mcremediation.io step 02aaf5fb96-1
  /var/lib/mcremediation/forced/02aaf5fb96-1.json: |
    {
      "version": 1,
      "bootID": "00620be5-5bc1-437c-b3b8-0a9d618f80a5",
      "createdAt": "2026-12-25T16:41:02.398623925Z"
    }
leases:
- apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata:
    creationTimestamp: "2026-12-25T16:41:02Z"
    name: node-running-forcefile-0
    namespace: medik8s-leases
    ownerReferences:
    - apiVersion: v1
      kind: Node
      name: running-forcefile-0
      uid: 4f45d9a0-439e-427c-8ae4-bfd19b266072
    resourceVersion: "350"
    uid: c5f4b1d8-57ec-41cd-a219-21b5ccc33ae9
  spec:
    acquireTime: "2026-12-25T16:41:01.866193Z"
    holderIdentity: mcremediation
    leaseDurationSeconds: 1800
    leaseTransitions: 0
    renewTime: "2026-12-25T16:41:01.866193Z"
pods:
- apiVersion: v1
  kind: Pod
  metadata:
    annotations:
      openshift.io/required-scc: privileged
    creationTimestamp: "2026-12-25T16:41:02Z"
    generation: 1
    labels:
      app.kubernetes.io/name: mcremediation-agent
    name: mcr-agent-02aaf5fb96-1
    namespace: mcremediation
    resourceVersion: "353"
    uid: 71a4ebc5-da3a-4a70-a2a0-0d055083b4f9
  spec:
    activeDeadlineSeconds: 480
    automountServiceAccountToken: false
    containers:
    - args:
      - force-reapply
      - --root=/host
      - --termination-log=/dev/termination-log
      - --boot-id=00620be5-5bc1-437c-b3b8-0a9d618f80a5
      - --timeout=3m0s
      - --step-id=02aaf5fb96-1
      command:
      - /node-agent
      image: registry.example/mcremediation:v0.1.0
      imagePullPolicy: IfNotPresent
      name: agent
      resources: {}
      securityContext:
        privileged: true
        readOnlyRootFilesystem: true
        runAsGroup: 0
        runAsUser: 0
      terminationMessagePath: /dev/termination-log
      terminationMessagePolicy: File
      volumeMounts:
      - mountPath: /host
        mountPropagation: HostToContainer
        name: host
    dnsPolicy: ClusterFirst
    enableServiceLinks: false
    nodeName: running-forcefile-0
    preemptionPolicy: PreemptLowerPriority
    priority: 2000001000
    priorityClassName: system-node-critical
    restartPolicy: Never
    schedulerName: default-scheduler
    securityContext: {}
    serviceAccount: mcremediation-agent
    serviceAccountName: mcremediation-agent
    terminationGracePeriodSeconds: 30
    tolerations:
    - operator: Exists
    volumes:
    - hostPath:
        path: /
        type: Directory
      name: host
policies:
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRemediation
  metadata:
    creationTimestamp: "2026-12-25T16:41:01Z"
    generation: 1
    name: running-forcefile
    resourceVersion: "354"
    uid: 1c304442-a301-41e8-bcb8-e167d77e26fe
  spec:
    actions:
      createFIPSConfig: Automatic
      forceReapply: Approve
      holdControlPlane: Approve
      quarantineConfig: Approve
      restoreFiles: Approve
      retargetNode: Automatic
      syncControlPlaneTemplate: Approve
    gracePeriod: 0s
    historyLimit: 100
    maxAttempts: 2
    maxConcurrent: 1
    mode: Remediate
    poolSelector:
      matchLabels:
        pools.operator.machineconfiguration.openshift.io/running-forcefile: ""
    preventFIPSLoss: false
    stormThreshold: 50%
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T16:41:01Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T16:41:01Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "False"
      type: Conflict
    - lastTransitionTime: "2026-12-25T16:41:01Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "False"
      type: Paused
    - lastTransitionTime: "2026-12-25T16:41:01Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: AgentReady
    - lastTransitionTime: "2026-12-25T16:41:01Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: ControlPlaneWatched
    findings: 1
    observedGeneration: 1
    pools:
    - awaitingApproval: 0
      findings: 1
      inProgress: 1
      name: running-forcefile
      needsHuman: 0
pool: running-forcefile
repairs:
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRepair
  metadata:
    creationTimestamp: "2026-12-25T16:41:01Z"
    generation: 2
    labels:
      mcremediation.io/pool: running-forcefile
    name: node-running-forcefile-0-1
    resourceVersion: "355"
    uid: 358b2ab0-1e5f-44f9-8405-8855a75ba989
  spec:
    approvedPlan: p79b4a9d290
  status:
    approvedAt: "2026-12-25T16:41:01Z"
    finding:
      actions:
      - ForceReapply
      advice: Force the update, which rebases the node and reboots it. See docs/causes.md#osimagemismatch
      cause: OSImageMismatch
      culprits: []
      nodes:
      - running-forcefile-0
      pool: running-forcefile
      since: "2026-12-25T16:41:00Z"
      subject:
        kind: Node
        name: running-forcefile-0
      summary: The node has booted registry.example/os@sha256:0000000000000000000000000000000000000000000000000000000000000063,
        but its config has registry.example/os@sha256:0000000000000000000000000000000000000000000000000000000000000000.
    message: The agent is running.
    phase: Running
    plan:
      description: Force the MCO to apply rendered-running-forcefile-58787c0066f47184f11974b417fb6526,
        without validating the disk first. This drains and reboots running-forcefile-0.
      disruptive: true
      steps:
      - action: ForceReapply
        bootID: 00620be5-5bc1-437c-b3b8-0a9d618f80a5
        config: rendered-running-forcefile-58787c0066f47184f11974b417fb6526
        node: running-forcefile-0
    planID: p79b4a9d290
    planRevision: 1
    plannedAt: "2026-12-25T16:41:01Z"
    policy: running-forcefile
    reason: StepRunning
    startedAt: "2026-12-25T16:41:01Z"
    steps:
    - action: ForceReapply
      appliedAt: "2026-12-25T16:41:01Z"
      bootID: 00620be5-5bc1-437c-b3b8-0a9d618f80a5
      config: rendered-running-forcefile-58787c0066f47184f11974b417fb6526
      message: The agent is running.
      node: running-forcefile-0
      startedAt: "2026-12-25T16:41:01Z"
simulated:
  bootID: 00620be5-5bc1-437c-b3b8-0a9d618f80a5
  currentConfig: rendered-running-forcefile-58787c0066f47184f11974b417fb6526
  desiredConfig: rendered-running-forcefile-58787c0066f47184f11974b417fb6526
  nodeUID: 4f45d9a0-439e-427c-8ae4-bfd19b266072
  target: rendered-running-forcefile-58787c0066f47184f11974b417fb6526
