# Copy this job into .gitlab-ci.yml. docs/testing/ci.md explains it.
# Turn off "Use separate caches for protected branches", so that merge requests can read main's cache.
tapswarm:
  tags: [phones]
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      variables: { BASELINE_POLICY: pull }
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      variables: { BASELINE_POLICY: pull-push }
  cache:
    key: tapswarm-baseline
    paths: [baseline]
    policy: $BASELINE_POLICY
    when: always
  script:
    - ./gradlew assembleDebug
    - tapswarm run tapswarm.toml --fail-on new --out results $(test -f baseline/report.json && echo --baseline baseline)
  # The results become the next baseline, including their crashes, if the app could be explored.
  after_script:
    - grep -q '"reason". null' results/report.json && rm -rf baseline && cp -r results baseline
  artifacts:
    when: always
    paths: [results]
    reports:
      junit: results/junit.xml
