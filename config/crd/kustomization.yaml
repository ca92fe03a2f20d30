apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- bases/mcremediation.io_mcremediations.yaml
- bases/mcremediation.io_mcrepairs.yaml
