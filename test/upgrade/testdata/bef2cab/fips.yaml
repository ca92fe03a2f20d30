capturedAt: "2026-12-25T16:44:59Z"
configs:
- apiVersion: machineconfiguration.openshift.io/v1
  kind: MachineConfig
  metadata:
    annotations:
      mcremediation.io/created-for-pool: fips
    creationTimestamp: "2026-12-25T16:44:58Z"
    generation: 1
    labels:
      machineconfiguration.openshift.io/role: fips
    name: 01-fips-fips
    resourceVersion: "249"
    uid: 3f761e84-97f6-4347-8cd4-9d56a95010b3
  spec:
    fips: true
policies:
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRemediation
  metadata:
    creationTimestamp: "2026-12-25T16:44:56Z"
    generation: 1
    name: fips
    resourceVersion: "253"
    uid: 355c2ee7-f01d-463e-b9c6-143d0f0f682e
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
        pools.operator.machineconfiguration.openshift.io/fips: ""
    preventFIPSLoss: true
    stormThreshold: 50%
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T16:44:58Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T16:44:58Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "False"
      type: Conflict
    - lastTransitionTime: "2026-12-25T16:44:58Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "False"
      type: Paused
    - lastTransitionTime: "2026-12-25T16:44:58Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: AgentReady
    - lastTransitionTime: "2026-12-25T16:44:58Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: ControlPlaneWatched
    - lastTransitionTime: "2026-12-25T16:44:59Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: FIPSProtected
    findings: 0
    observedGeneration: 1
    pools:
    - awaitingApproval: 0
      findings: 0
      fipsConfig: 01-fips-fips
      inProgress: 0
      name: fips
      needsHuman: 0
pool: fips
simulated:
  bootID: 2f9811c2-5161-42c5-b758-585131317e89
  currentConfig: rendered-fips-1d484758e15a12825f81383c9d192448
  desiredConfig: rendered-fips-1d484758e15a12825f81383c9d192448
  nodeUID: aaa6ad67-9b13-481b-890e-f22d33b4307f
  target: rendered-fips-1d484758e15a12825f81383c9d192448
