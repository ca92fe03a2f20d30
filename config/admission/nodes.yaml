# RetargetNode sets desiredConfig, and in image mode desiredImage. It and the agent's steps keep our mark, and append a note to the daemon's reason.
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
  - name: free
    expression: >-
      ['machineconfiguration.openshift.io/desiredConfig', 'machineconfiguration.openshift.io/desiredImage', 'mcremediation.io/abandoned-configs']
  - name: image
    expression: >-
      variables.new[?'machineconfiguration.openshift.io/desiredImage'].orValue('')
  - name: imagesBefore
    expression: >-
      ['desiredImage', 'currentImage'].map(k, variables.old[?('machineconfiguration.openshift.io/' + k)].orValue(''))
  - name: notes
    expression: >-
      [' [mcremediation: waiting for the next report]', ' [mcremediation: repaired since this report]']
  validations:
  - message: the operator may change nothing of a node but its desiredConfig and desiredImage, its own mark, and a note after the reason
    expression: >-
      variables.new.all(k, k in variables.free || k in variables.old && variables.old[k] == variables.new[k] ||
      k == 'machineconfiguration.openshift.io/reason' && variables.notes.exists(note, variables.new[k] == variables.old[?k].orValue('') + note)) &&
      variables.old.all(k, k in variables.free || k in variables.new) &&
      object.?spec == oldObject.?spec && object.metadata.?labels == oldObject.metadata.?labels &&
      object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences &&
      object.metadata.?finalizers == oldObject.metadata.?finalizers
  - message: desiredConfig must name a rendered config
    expression: >-
      variables.new[?'machineconfiguration.openshift.io/desiredConfig'].orValue('').startsWith('rendered-')
  # Any other image could be anybody's code, run as root.
  - message: desiredImage must be a digest in a repository that the node names already. For another, run the command that oc mcr diagnose prints
    expression: >-
      variables.image == variables.imagesBefore[0] || variables.image.matches('^[^@]+@sha256:[0-9a-f]{64}$') &&
      variables.imagesBefore.exists(before, before.split('@')[0] == variables.image.split('@')[0])
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: mcremediation-nodes
spec:
  policyName: mcremediation-nodes
  validationActions: [Deny]
