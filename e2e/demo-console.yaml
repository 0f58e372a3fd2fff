# For `make demo`: a way to the console from outside the local cluster, and a user who may edit `default`.
apiVersion: v1
kind: Service
metadata: {name: demo-console, namespace: penstock-system}
spec:
  type: NodePort
  selector: {app.kubernetes.io/instance: penstock, app.kubernetes.io/component: console}
  ports: [{port: 80, targetPort: http}]
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: demo, namespace: default}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: demo-edit, namespace: default}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
subjects: [{kind: ServiceAccount, name: demo}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: demo-element-publisher, namespace: default}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: penstock-element-publisher}
subjects: [{kind: ServiceAccount, name: demo}]
