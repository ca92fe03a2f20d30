capturedAt: "2026-12-25T16:41:38Z"
machineSets:
- apiVersion: machine.openshift.io/v1
  kind: ControlPlaneMachineSet
  metadata:
    annotations:
      mcremediation.io/hold: '{"state":"Synced","strategy":"RollingUpdate","template":{"ami":{"id":"ami-0123456789abcdef0"},"apiVersion":"machine.openshift.io/v1beta1","blockDevices":[{"ebs":{"encrypted":true,"iops":0,"kmsKey":{"arn":""},"volumeSize":120,"volumeType":"gp3"}}],"capacityReservationId":"","credentialsSecret":{"name":"aws-cloud-credentials"},"deviceIndex":0,"iamInstanceProfile":{"id":"demo-x7k2p-master-profile"},"instanceType":"m6i.xlarge","kind":"AWSMachineProviderConfig","metadata":{},"metadataServiceOptions":{},"placement":{"region":"us-east-1"},"subnet":{},"tags":[{"name":"kubernetes.io/cluster/demo-x7k2p","value":"owned"}],"userDataSecret":{"name":"master-user-data"}},"machines":{"demo-x7k2p-master-0":{"ami":{"id":"ami-0123456789abcdef0"},"apiVersion":"machine.openshift.io/v1beta1","blockDevices":[{"ebs":{"encrypted":true,"iops":0,"kmsKey":{"arn":""},"volumeSize":120,"volumeType":"gp3"}}],"capacityReservationId":"","credentialsSecret":{"name":"aws-cloud-credentials"},"deviceIndex":0,"iamInstanceProfile":{"id":"demo-x7k2p-master-profile"},"instanceType":"m6i.4xlarge","kind":"AWSMachineProviderConfig","metadata":{},"metadataServiceOptions":{},"placement":{"availabilityZone":"us-east-1a","region":"us-east-1"},"subnet":{"id":"subnet-us-east-1a"},"tags":[{"name":"kubernetes.io/cluster/demo-x7k2p","value":"owned"}],"userDataSecret":{"name":"master-user-data"}},"demo-x7k2p-master-1":{"ami":{"id":"ami-0123456789abcdef0"},"apiVersion":"machine.openshift.io/v1beta1","blockDevices":[{"ebs":{"encrypted":true,"iops":0,"kmsKey":{"arn":""},"volumeSize":120,"volumeType":"gp3"}}],"capacityReservationId":"","credentialsSecret":{"name":"aws-cloud-credentials"},"deviceIndex":0,"iamInstanceProfile":{"id":"demo-x7k2p-master-profile"},"instanceType":"m6i.4xlarge","kind":"AWSMachineProviderConfig","metadata":{},"metadataServiceOptions":{},"placement":{"availabilityZone":"us-east-1b","region":"us-east-1"},"subnet":{"id":"subnet-us-east-1b"},"tags":[{"name":"kubernetes.io/cluster/demo-x7k2p","value":"owned"}],"userDataSecret":{"name":"master-user-data"}},"demo-x7k2p-master-2":{"ami":{"id":"ami-0123456789abcdef0"},"apiVersion":"machine.openshift.io/v1beta1","blockDevices":[{"ebs":{"encrypted":true,"iops":0,"kmsKey":{"arn":""},"volumeSize":120,"volumeType":"gp3"}}],"capacityReservationId":"","credentialsSecret":{"name":"aws-cloud-credentials"},"deviceIndex":0,"iamInstanceProfile":{"id":"demo-x7k2p-master-profile"},"instanceType":"m6i.4xlarge","kind":"AWSMachineProviderConfig","metadata":{},"metadataServiceOptions":{},"placement":{"availabilityZone":"us-east-1c","region":"us-east-1"},"subnet":{"id":"subnet-us-east-1c"},"tags":[{"name":"kubernetes.io/cluster/demo-x7k2p","value":"owned"}],"userDataSecret":{"name":"master-user-data"}}},"written":{"ami":{"id":"ami-0123456789abcdef0"},"apiVersion":"machine.openshift.io/v1beta1","blockDevices":[{"ebs":{"encrypted":true,"iops":0,"kmsKey":{"arn":""},"volumeSize":120,"volumeType":"gp3"}}],"capacityReservationId":"","credentialsSecret":{"name":"aws-cloud-credentials"},"deviceIndex":0,"iamInstanceProfile":{"id":"demo-x7k2p-master-profile"},"instanceType":"m6i.4xlarge","kind":"AWSMachineProviderConfig","metadata":{},"metadataServiceOptions":{},"placement":{"region":"us-east-1"},"subnet":{},"tags":[{"name":"kubernetes.io/cluster/demo-x7k2p","value":"owned"}],"userDataSecret":{"name":"master-user-data"}}}'
    creationTimestamp: "2026-12-25T16:41:34Z"
    generation: 3
    name: cluster
    namespace: openshift-machine-api
    resourceVersion: "756"
    uid: b8e41525-cfb4-4796-afbc-c4c9b461e81a
  spec:
    replicas: 3
    selector:
      matchLabels:
        machine.openshift.io/cluster-api-cluster: demo-x7k2p
        machine.openshift.io/cluster-api-machine-role: master
        machine.openshift.io/cluster-api-machine-type: master
    state: Active
    strategy:
      type: RollingUpdate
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
              instanceType: m6i.4xlarge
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
    creationTimestamp: "2026-12-25T16:41:35Z"
    generation: 1
    name: master
    resourceVersion: "758"
    uid: 244f2bac-e0ba-4200-85ea-e3519d5656bf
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
        pools.operator.machineconfiguration.openshift.io/master: ""
    preventFIPSLoss: false
    stormThreshold: 50%
  status:
    conditions:
    - lastTransitionTime: "2026-12-25T16:41:36Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: Ready
    - lastTransitionTime: "2026-12-25T16:41:36Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "False"
      type: Conflict
    - lastTransitionTime: "2026-12-25T16:41:36Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "False"
      type: Paused
    - lastTransitionTime: "2026-12-25T16:41:36Z"
      message: ""
      observedGeneration: 1
      reason: AsExpected
      status: "True"
      type: AgentReady
    - lastTransitionTime: "2026-12-25T16:41:36Z"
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
      name: master
      needsHuman: 0
pool: master
repairs:
- apiVersion: mcremediation.io/v1alpha1
  kind: MCRepair
  metadata:
    creationTimestamp: "2026-12-25T16:41:36Z"
    generation: 2
    labels:
      mcremediation.io/pool: master
    name: control-plane-1
    resourceVersion: "755"
    uid: 552de57e-1b32-446e-ad81-e568d25fe262
  spec:
    approvedPlan: pa5e81f8b37
  status:
    approvedAt: "2026-12-25T16:41:36Z"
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
        Machines. demo-x7k2p-master-jtphl-0, the replacement of demo-x7k2p-master-0,
        is Provisioning.'
    finishedAt: "2026-12-25T16:41:38Z"
    message: The set's operator counts all of the masters as up to date.
    phase: Succeeded
    plan:
      description: 'Switch the ControlPlaneMachineSet to OnDelete, so that it replaces
        no master. This can be undone. Make the set''s template follow the Machines
        (instanceType: m6i.xlarge in the template, m6i.4xlarge in the Machines), and
        give it its strategy back. The original masters stay, and the set''s operator
        deletes any replacement that it has begun.'
      disruptive: false
      steps:
      - action: HoldControlPlane
        changes:
        - 'instanceType: m6i.xlarge in the template, m6i.4xlarge in the Machines'
      - action: SyncControlPlaneTemplate
        changes:
        - 'instanceType: m6i.xlarge in the template, m6i.4xlarge in the Machines'
    planID: pa5e81f8b37
    planRevision: 1
    plannedAt: "2026-12-25T16:41:36Z"
    policy: master
    reason: Recovered
    startedAt: "2026-12-25T16:41:36Z"
    steps:
    - action: HoldControlPlane
      appliedAt: "2026-12-25T16:41:36Z"
      changes:
      - 'instanceType: m6i.xlarge in the template, m6i.4xlarge in the Machines'
      finishedAt: "2026-12-25T16:41:37Z"
      message: Switched the set to OnDelete, and saved the Machines' provider specs
        on it.
      result: Succeeded
      startedAt: "2026-12-25T16:41:36Z"
    - action: SyncControlPlaneTemplate
      appliedAt: "2026-12-25T16:41:37Z"
      changes:
      - 'instanceType: m6i.xlarge in the template, m6i.4xlarge in the Machines'
      finishedAt: "2026-12-25T16:41:38Z"
      message: Changed 1 field of the template, and gave the set its strategy back.
      result: Succeeded
      startedAt: "2026-12-25T16:41:37Z"
simulated:
  bootID: b32e86cf-c0ff-4280-af8e-8c60d04aa6e0
  currentConfig: rendered-master-58787c0066f47184f11974b417fb6526
  desiredConfig: rendered-master-58787c0066f47184f11974b417fb6526
  nodeUID: e32e5105-f9c1-43f0-b2de-b84d19902f35
  target: rendered-master-58787c0066f47184f11974b417fb6526
