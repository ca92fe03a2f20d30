apiVersion: 1
providers:
- name: mcremediation
  folder: MCRemediation
  type: file
  options:
    path: /var/lib/grafana/dashboards/mcremediation
