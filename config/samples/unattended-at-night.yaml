# Repairs nodes without asking, and reboots them only at night. Changes to configs still need approval.
apiVersion: mcremediation.io/v1alpha1
kind: MCRemediation
metadata:
  name: default
spec:
  actions:
    restoreFiles: Automatic
    forceReapply: Automatic
  maintenanceWindows:
  - start: "22:00"
    end: "05:00"
    timeZone: Europe/Berlin
