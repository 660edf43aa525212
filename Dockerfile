# syntax=docker/dockerfile:1
#   docker build --tag tapswarm:0.1.0 .                       every role
#   docker build --tag tapswarm:0.1.0-cuda --target cuda .    inference on NVIDIA GPUs
#   docker build --tag tapswarm:0.1.0-jvm --target jvm .      hosts with JVM phones

ARG ONNXRUNTIME=1.27.0

FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY Cargo.toml Cargo.lock ./
COPY config config
COPY jvm jvm
COPY models models
COPY proto proto
COPY services services
COPY crates crates
RUN --mount=type=cache,target=/usr/local/cargo/registry --mount=type=cache,target=/src/target \
    cargo build --release --locked --package tapswarm \
    && cp target/release/tapswarm /usr/local/bin/

FROM python:3.12-slim-bookworm AS cpu-parts
ARG ONNXRUNTIME
RUN pip install --no-cache-dir --no-deps --target /wheel "onnxruntime==$ONNXRUNTIME" \
    && mkdir /parts \
    && cp "/wheel/onnxruntime/capi/libonnxruntime.so.$ONNXRUNTIME" /parts/libonnxruntime.so \
    && cp /wheel/onnxruntime/LICENSE /wheel/onnxruntime/ThirdPartyNotices.txt /parts/
COPY --from=build /usr/local/bin/tapswarm /usr/local/bin/
RUN TAPSWARM_AGENT_JAR=/parts/u2.jar tapswarm agent fetch

# A real app for the chart's trial: Appium's ApiDemos, under the Apache licence.
FROM node:22-bookworm-slim AS apks
WORKDIR /npm
RUN npm pack android-apidemos@5.0.0 \
    && tar --extract --file android-apidemos-5.0.0.tgz \
    && mkdir /apks \
    && cp package/apks/ApiDemos-debug.apk /apks/api-demos.apk \
    && cp package/LICENSE /apks/api-demos.LICENSE \
    && echo "5e59f42af4e89200fe33eb82a7c2a2a9224947a8aeb9af6e21b77d40827f7cbc  /apks/api-demos.apk" | sha256sum --check

FROM maven:3.9-eclipse-temurin-25-noble AS jvm-parts
COPY --from=build /usr/local/bin/tapswarm /usr/local/bin/
RUN TAPSWARM_JVM_HOME=/runtime tapswarm jvm fetch && chmod -R a+rX /runtime

FROM python:3.12-slim-bookworm AS cuda-parts
ARG ONNXRUNTIME
RUN pip install --no-cache-dir --no-deps --target /wheel "onnxruntime-gpu==$ONNXRUNTIME" \
    && mkdir /parts \
    && cp "/wheel/onnxruntime/capi/libonnxruntime.so.$ONNXRUNTIME" /parts/libonnxruntime.so \
    && cp /wheel/onnxruntime/capi/libonnxruntime_providers_shared.so \
        /wheel/onnxruntime/capi/libonnxruntime_providers_cuda.so \
        /wheel/onnxruntime/LICENSE /wheel/onnxruntime/ThirdPartyNotices.txt /parts/

# That wheel is linked with CUDA 13 and cuDNN 9.
FROM nvidia/cuda:13.0.2-cudnn-runtime-ubuntu24.04 AS cuda
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates libssl3t64 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --create-home --home-dir /var/lib/tapswarm tapswarm
COPY LICENSE /usr/share/tapswarm/
COPY --from=cuda-parts /parts /usr/lib/tapswarm
COPY --from=build /usr/local/bin/tapswarm /usr/local/bin/
ENV TAPSWARM_ONNXRUNTIME=/usr/lib/tapswarm/libonnxruntime.so
ENV TAPSWARM_PROVIDER=cuda
USER 10001:10001
WORKDIR /var/lib/tapswarm
ENTRYPOINT ["/usr/local/bin/tapswarm"]
CMD ["inference"]

FROM eclipse-temurin:25-jdk-noble AS jvm
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates libssl3t64 tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --create-home --home-dir /var/lib/tapswarm tapswarm
COPY LICENSE /usr/share/tapswarm/
COPY --from=jvm-parts /runtime /usr/lib/tapswarm/jvm
COPY --from=build /usr/local/bin/tapswarm /usr/local/bin/
ENV TAPSWARM_JVM_HOME=/usr/lib/tapswarm/jvm
USER 10001:10001
WORKDIR /var/lib/tapswarm
# As process 1, tapswarm would have to reap whatever a phone's processes leave behind.
ENTRYPOINT ["tini", "-s", "--", "/usr/local/bin/tapswarm"]
CMD ["host", "--jvm"]

FROM debian:bookworm-slim AS cpu
RUN apt-get update \
    && apt-get install --yes --no-install-recommends adb ca-certificates curl libssl3 tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --create-home --home-dir /var/lib/tapswarm tapswarm
COPY LICENSE /usr/share/tapswarm/
COPY apps /usr/share/tapswarm/apps
COPY --from=apks /apks /usr/share/tapswarm/apks
COPY --from=cpu-parts /parts /usr/lib/tapswarm
COPY --from=build /usr/local/bin/tapswarm /usr/local/bin/
ENV TAPSWARM_ONNXRUNTIME=/usr/lib/tapswarm/libonnxruntime.so
ENV TAPSWARM_AGENT_JAR=/usr/lib/tapswarm/u2.jar
USER 10001:10001
WORKDIR /var/lib/tapswarm
ENTRYPOINT ["/usr/local/bin/tapswarm"]
CMD ["--help"]
