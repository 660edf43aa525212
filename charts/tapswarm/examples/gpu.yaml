# Give this after production.yaml, to run inference on GPU nodes.
inference:
  provider: cuda
  autoscaling:
    minReplicas: 1
    maxReplicas: 4
  pod:
    tolerations:
      - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
