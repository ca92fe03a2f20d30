capturedAt: "2026-12-25T16:40:59Z"
machineSets:
- apiVersion: machine.openshift.io/v1
  kind: ControlPlaneMachineSet
  metadata:
    annotations:
      mcremediation.io/hold: '{"state":"Held","strategy":"RollingUpdate","template":{"ami":{"id":"ami-0123456789abcdef0"},"apiVersion":"machine.openshift.io/v1beta1","blockDevices":[{"ebs":{"encrypted":true,"iops":0,"kmsKey":{"arn":""},"volumeSize":120,"volumeType":"gp3"}}],"capacityReservationId":"","credentialsSecret":{"name":"aws-cloud-credentials"},"deviceIndex":0,"iamInstanceProfile":{"id":"demo-x7k2p-master-profile"},"instanceType":"m6i.xlarge","kind":"AWSMachineProviderConfig","metadata":{},"metadataServiceOptions":{},"placement":{"region":"us-east-1"},"subnet":{},"tags":[{"name":"kubernetes.io/cluster/demo-x7k2p","value":"owned"}],"userDataSecret":{"name":"master-user-data"}},"machines":{"demo-x7k2p-master-0":{"ami":{"id":"ami-0123456789abcdef0"},"apiVersion":"machine.openshift.io/v1beta1","blockDevices":[{"ebs":{"encrypted":true,"iops":0,"kmsKey":{"arn":""},"volumeSize":120,"volumeType":"gp3"}}],"capacityReservationId":"","credentialsSecret":{"name":"aws-cloud-credentials"},"deviceIndex":0,"iamInstanceProfile":{"id":"demo-x7k2p-master-profile"},"instanceType":"m6i.4xlarge","kind":"AWSMachineProviderConfig","metadata":{},"metadataServiceOptions":{},"placement":{"availabilityZone":"us-east-1a","region":"us-east-1"},"subnet":{"id":"subnet-us-east-1a"},"tags":[{"name":"kubernetes.io/cluster/demo-x7k2p","value":"owned"}],"userDataSecret":{"name":"master-user-data"}},"demo-x7k2p-master-1":{"ami":{"id":"ami-0123456789abcdef0"},"apiVersion":"machine.openshift.io/v1beta1","blockDevices":[{"ebs":{"encrypted":true,"iops":0,"kmsKey":{"arn":""},"volumeSize":120,"volumeType":"gp3"}}],"capacityReservationId":"","credentialsSecret":{"name":"aws-cloud-credentials"},"deviceIndex":0,"iamInstanceProfile":{"id":"demo-x7k2p-master-profile"},"instanceType":"m6i.4xlarge","kind":"AWSMachineProviderConfig","metadata":{},"metadataServiceOptions":{},"placement":{"availabilityZone":"us-east-1b","region":"us-east-1"},"subnet":{"id":"subnet-us-east-1b"},"tags":[{"name":"kubernetes.io/cluster/demo-x7k2p","value":"owned"}],"userDataSecret":{"name":"master-user-data"}},"demo-x7k2p-master-2":{"ami":{"id":"ami-0123456789abcdef0"},"apiVersion":"machine.openshift.io/v1beta1","blockDevices":[{"ebs":{"encrypted":true,"iops":0,"kmsKey":{"arn":""},"volumeSize":120,"volumeType":"gp3"}}],"capacityReservationId":"","credentialsSecret":{"name":"aws-cloud-credentials"},"deviceIndex":0,"iamInstanceProfile":{"id":"demo-x7k2p-master-profile"},"instanceType":"m6i.4xlarge","kind":"AWSMachineProviderConfig","metadata":{},"metadataServiceOptions":{},"placement":{"availabilityZone":"us-east-1c","region":"us-east-1"},"subnet":{"id":"subnet-us-east-1c"},"tags":[{"name":"kubernetes.io/cluster/demo-x7k2p","value":"owned"}],"userDataSecret":{"name":"master-user-data"}}}}'
    creationTimestamp: "2026-12-25T16:40:56Z"
    generation: 2
    name: cluster
    namespace: openshift-machine-api
    resourceVersion: "286"
    uid: 6d865553-e3a0-4118-b25b-bcc16a62eb3d
  spec:
    replicas: 3
    selector:
      matchLabels:
        machine.openshift.io/cluster-api-cluster: demo-x7k2p
        machine.openshift.io/cluster-api-machine-role: master
        machine.openshift.io/cluster-api-machine-type: master
    state: Active
    strategy:
      type: OnDelete
    template:
      machineType: machines_v1beta1_machine_openshift_io
      machines_v1beta1_machine_openshift_io:
        failureDomains:
          aws:
          - placement:
              availabilityZone: us-east-1a
            subnet:
              id: subnet-us-east-1a
              type: ID
          - placement:
              availabilityZone: us-east-1b
            subnet:
              id: subnet-us-east-1b
              type: ID
          - placement:
              availabilityZone: us-east-1c
            subnet:
              id: subnet-us-east-1c
              type: ID
          platform: AWS
        metadata:
          labels:
            machine.openshift.io/cluster-api-cluster: demo-x7k2p
            machine.openshift.io/cluster-api-machine-role: master
            machine.openshift.io/cluster-api-machine-type: master
        spec:
          lifecycleHooks: {}
          metadata: {}
          providerSpec:
            value:
              ami:
                id: ami-0123456789abcdef0
              apiVersion: machine.openshift.io/v1beta1
              blockDevices:
              - ebs:
                  encrypted: true
                  iops: 0
                  kmsKey:
                    arn: ""
                  volumeSize: 120
                  volumeType: gp3
              capacityReservationId: ""
              credentialsSecret:
                name: aws-cloud-credentials
              deviceIndex: 0
              iamInstanceProfile:
                id: demo-x7k2p-master-profile
              instanceType: m6i.xlarge
              kind: AWSMachineProviderConfig
              metadata: {}
              metadataServiceOptions: {}
              placement:
                region: us-east-1
              subnet: {}
              tags:
              - name: kubernetes.io/cluster/demo-x7k2p
                value: owned
              userDataSecret:
                name: master-user-data
policies:
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRemediation
  metadata:
    creationTimestamp: "2026-12-25T16:40:57Z"
    generation: 1
    name: master
    resourceVersion: "293"
    uid: c6a25d5c-0a08-494a-89e8-d0f3d2dcf133
  spec:
    actions:
      createFIPSConfig: Automatic
      forceReapply: Approve
      holdControlPlane: Automatic
      quarantineConfig: Approve
      restoreFiles: Approve
      retargetNode: Automatic
      syncControlPlaneTemplate: Approve
    gracePeriod: 2m
    historyLimit: 100
    maxAttempts: 2
    maxConcurrent: 1
    mode: Remediate
    poolSelector:
      matchLabels:
        pools.operator.machineconfiguration.openshift.io/master: ""
    preventFIPSLoss: false
    stormThreshold: 50%
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T16:40:58Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T16:40:58Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "False"
      type: Conflict
    - lastTransitionTime: "2026-12-25T16:40:58Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "False"
      type: Paused
    - lastTransitionTime: "2026-12-25T16:40:58Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: AgentReady
    - lastTransitionTime: "2026-12-25T16:40:58Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: ControlPlaneWatched
    findings: 1
    observedGeneration: 1
    pools:
    - awaitingApproval: 1
      findings: 1
      inProgress: 0
      name: master
      needsHuman: 0
pool: master
repairs:
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRepair
  metadata:
    creationTimestamp: "2026-12-25T16:40:58Z"
    generation: 1
    labels:
      mcremediation.io/pool: master
    name: control-plane-1
    resourceVersion: "287"
    uid: 07d74da4-1062-4bcb-a642-4281594e3484
  spec: {}
  status:
    finding:
      actions:
      - HoldControlPlane
      - SyncControlPlaneTemplate
      advice: If the Machines are right, switch the set's strategy to OnDelete at
        once, and then make its template match them. If the template is right, let
        it roll. See docs/causes.md#controlplanedrift
      cause: ControlPlaneDrift
      culprits: []
      nodes:
      - master-0
      - master-1
      - master-2
      pool: master
      subject:
        kind: ControlPlaneMachineSet
        name: cluster
      summary: 'The ControlPlaneMachineSet replaces every master that differs from
        its template. instanceType: m6i.xlarge in the template, m6i.4xlarge in the
        Machines. demo-x7k2p-master-rmvzj-0, the replacement of demo-x7k2p-master-0,
        is Provisioning.'
    finishedAt: "2026-12-25T16:40:59Z"
    message: The set is held, and replaces no master. The hold stays as a finding
      until the template is synced or the hold is undone.
    phase: Succeeded
    plan:
      description: Switch the ControlPlaneMachineSet to OnDelete, so that it replaces
        no master. This can be undone.
      disruptive: false
      steps:
      - action: HoldControlPlane
        changes:
        - 'instanceType: m6i.xlarge in the template, m6i.4xlarge in the Machines'
    planID: p6515c58781
    planRevision: 1
    plannedAt: "2026-12-25T16:40:58Z"
    policy: master
    reason: Recovered
    startedAt: "2026-12-25T16:40:58Z"
    steps:
    - action: HoldControlPlane
      appliedAt: "2026-12-25T16:40:58Z"
      changes:
      - 'instanceType: m6i.xlarge in the template, m6i.4xlarge in the Machines'
      finishedAt: "2026-12-25T16:40:59Z"
      message: Switched the set to OnDelete, and saved the Machines' provider specs
        on it.
      result: Succeeded
      startedAt: "2026-12-25T16:40:58Z"
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRepair
  metadata:
    creationTimestamp: "2026-12-25T16:40:59Z"
    generation: 1
    labels:
      mcremediation.io/pool: master
    name: control-plane-2
    resourceVersion: "291"
    uid: 293ee12b-d8a2-4315-9f76-2784f3bc28b0
  spec: {}
  status:
    finding:
      actions:
      - SyncControlPlaneTemplate
      advice: Do not leave the hold on. Either sync the template, or undo the hold
        and let the masters be replaced. See docs/causes.md#controlplanedrift
      cause: ControlPlaneDrift
      culprits: []
      nodes:
      - master-0
      - master-1
      - master-2
      pool: master
      subject:
        kind: ControlPlaneMachineSet
        name: cluster
      summary: 'The ControlPlaneMachineSet is held at OnDelete, so it replaces no
        master by itself. instanceType: m6i.xlarge in the template, m6i.4xlarge in
        the Machines. demo-x7k2p-master-rmvzj-0, the replacement of demo-x7k2p-master-0,
        is Provisioning.'
    message: 'Policy master asks for approval of SyncControlPlaneTemplate. Run: oc
      mcr approve control-plane-2'
    phase: AwaitingApproval
    plan:
      description: 'Make the set''s template follow the Machines (instanceType: m6i.xlarge
        in the template, m6i.4xlarge in the Machines), and give it its strategy back.
        The set''s operator then drains and deletes the replacement that it had created.'
      disruptive: true
      steps:
      - action: SyncControlPlaneTemplate
        changes:
        - 'instanceType: m6i.xlarge in the template, m6i.4xlarge in the Machines'
    planID: p2230ae6baa
    planRevision: 1
    plannedAt: "2026-12-25T16:40:59Z"
    policy: master
    reason: ApprovalRequired
simulated:
  bootID: 87d3e620-fb72-4950-9e28-6f7bcdb144db
  currentConfig: rendered-master-58787c0066f47184f11974b417fb6526
  desiredConfig: rendered-master-58787c0066f47184f11974b417fb6526
  nodeUID: 2cb589f1-eb16-4bdd-be20-87e1a62c8983
  target: rendered-master-58787c0066f47184f11974b417fb6526
