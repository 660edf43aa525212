# Give this after production.yaml, to add JVM phones that come and go with the queue.
host:
  jvm:
    phones: 4
    autoscaling:
      by: queue
      maxReplicas: 25
      prometheusUrl: http://prometheus-operated.monitoring:9090
    # They need no rack, and so none of the racks' tolerations.
    pod:
      tolerations: []
