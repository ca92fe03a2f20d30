capturedAt: "2026-12-25T16:42:29Z"
files:
  /var/lib/mcremediation/backups/4264bf126d-1/files/etc/chrony.conf: |
    pool edited.example
  /var/lib/mcremediation/backups/4264bf126d-1/manifest.json: |
    {
      "version": 1,
      "stepID": "4264bf126d-1",
      "config": "rendered-restored-58787c0066f47184f11974b417fb6526",
      "bootID": "76cdd23f-028a-4570-8a59-f93a90995e78",
      "createdAt": "2026-12-25T16:42:29.032836449Z",
      "entries": [
        {
          "path": "/etc/chrony.conf",
          "type": "file",
          "mode": "0644",
          "owner": "0:0"
        },
        {
          "path": "/etc/systemd/system/kubelet.service",
          "type": "absent"
        }
      ]
    }
policies:
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRemediation
  metadata:
    creationTimestamp: "2026-12-25T16:42:27Z"
    generation: 1
    name: restored
    resourceVersion: "1281"
    uid: d7d0a75b-71cc-4e89-9beb-1e7fbfd6ec4d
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
        pools.operator.machineconfiguration.openshift.io/restored: ""
    preventFIPSLoss: false
    stormThreshold: 50%
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T16:42:28Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T16:42:28Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "False"
      type: Conflict
    - lastTransitionTime: "2026-12-25T16:42:28Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "False"
      type: Paused
    - lastTransitionTime: "2026-12-25T16:42:28Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: AgentReady
    - lastTransitionTime: "2026-12-25T16:42:28Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: ControlPlaneWatched
    findings: 0
    observedGeneration: 1
    pools:
    - awaitingApproval: 0
      findings: 0
      inProgress: 0
      name: restored
      needsHuman: 0
pool: restored
repairs:
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRepair
  metadata:
    creationTimestamp: "2026-12-25T16:42:28Z"
    generation: 2
    labels:
      mcremediation.io/pool: restored
    name: node-restored-0-1
    resourceVersion: "1277"
    uid: bcfab3bb-1b8f-4fdb-9964-9c5bea8fdedf
  spec:
    approvedPlan: p4916ef3b45
  status:
    approvedAt: "2026-12-25T16:42:28Z"
    finding:
      actions:
      - RestoreFiles
      advice: Restore the file, which needs no reboot. To keep the change, put it
        in a MachineConfig afterwards. It comes from 00-restored. See docs/causes.md#filedrift
      cause: FileDrift
      culprits: []
      nodes:
      - restored-0
      pool: restored
      since: "2026-12-25T16:42:27Z"
      subject:
        kind: Node
        name: restored-0
      summary: /etc/chrony.conf differs from rendered-restored-58787c0066f47184f11974b417fb6526.
    finishedAt: "2026-12-25T16:42:29Z"
    message: The node is Done on rendered-restored-58787c0066f47184f11974b417fb6526,
      Ready and schedulable.
    phase: Succeeded
    plan:
      description: Restore the drifted files of restored-0 from rendered-restored-58787c0066f47184f11974b417fb6526,
        keeping a copy of each. No drain and no reboot.
      disruptive: false
      steps:
      - action: RestoreFiles
        bootID: 76cdd23f-028a-4570-8a59-f93a90995e78
        config: rendered-restored-58787c0066f47184f11974b417fb6526
        node: restored-0
    planID: p4916ef3b45
    planRevision: 1
    plannedAt: "2026-12-25T16:42:28Z"
    policy: restored
    reason: Recovered
    startedAt: "2026-12-25T16:42:28Z"
    steps:
    - action: RestoreFiles
      appliedAt: "2026-12-25T16:42:28Z"
      bootID: 76cdd23f-028a-4570-8a59-f93a90995e78
      config: rendered-restored-58787c0066f47184f11974b417fb6526
      finishedAt: "2026-12-25T16:42:29Z"
      message: 'The agent reports: restored 2 paths from rendered-restored-58787c0066f47184f11974b417fb6526
        (backup: /var/lib/mcremediation/backups/4264bf126d-1) [/etc/chrony.conf /etc/systemd/system/kubelet.service]'
      node: restored-0
      result: Succeeded
      startedAt: "2026-12-25T16:42:28Z"
simulated:
  bootID: 76cdd23f-028a-4570-8a59-f93a90995e78
  currentConfig: rendered-restored-58787c0066f47184f11974b417fb6526
  desiredConfig: rendered-restored-58787c0066f47184f11974b417fb6526
  nodeUID: be76349d-37ff-4057-a367-1e31e481c49b
  target: rendered-restored-58787c0066f47184f11974b417fb6526
