# Twenty simulated phones and a first campaign, with nothing outside the cluster.
# Every pod meets the "restricted" Pod Security Standard.
trial:
  enabled: true

coordinator:
  replicas: 1
  resources:
    requests: {cpu: 100m, memory: 128Mi}

host:
  simulated:
    replicas: 2
    phones: 10
  resources:
    requests: {cpu: 100m, memory: 128Mi}

inference:
  replicas: 1
  resources:
    requests: {cpu: 250m, memory: 256Mi}

# The app has planted crashes, so this Job is likely to fail with status 1.
job:
  campaign: |
    sim = "/usr/share/tapswarm/apps/synthetic-200.json.xz"
    phones = 20
    duration = "3m"

networkPolicy:
  egress:
    enabled: true
