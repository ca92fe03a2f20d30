apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../../default
# 4.6 to 4.10 have no restricted-v2 SCC, and their restricted SCC refuses any seccomp profile.
patches:
- target: {kind: Deployment}
  patch: |-
    - {op: remove, path: /spec/template/spec/securityContext/seccompProfile}
    - {op: remove, path: /spec/template/metadata/annotations/openshift.io~1required-scc}
