apiVersion: v2
name: tapswarm
description: Explores Android apps on racks of phones, and reports each distinct crash
type: application
version: 0.1.0
appVersion: 0.1.0
# The adb server is a sidecar, which must outlive the host worker's drain.
kubeVersion: ">=1.29.0-0"
annotations:
  licenses: Apache-2.0
