# A reboot is an outage here: guard FIPS in advance, restore files at any time, and keep the rest for a window.
apiVersion: mcremediation.io/v1alpha1
kind: MCRemediation
metadata:
  name: default
spec:
  preventFIPSLoss: true
  actions:
    restoreFiles: Automatic
  maintenanceWindows:
  - days: [Saturday, Sunday]
    start: "02:00"
    end: "04:00"
    timeZone: UTC
