# syntax=docker/dockerfile:1
#   docker build --tag tapswarm:0.1.0 .                       every role
#   docker build --tag tapswarm:0.1.0-cuda --target cuda .    inference on NVIDIA GPUs

ARG ONNXRUNTIME=1.27.0

FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY Cargo.toml Cargo.lock ./
COPY config config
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

FROM debian:bookworm-slim AS cpu
RUN apt-get update \
    && apt-get install --yes --no-install-recommends adb ca-certificates curl libssl3 tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --create-home --home-dir /var/lib/tapswarm tapswarm
COPY LICENSE /usr/share/tapswarm/
COPY apps /usr/share/tapswarm/apps
COPY --from=cpu-parts /parts /usr/lib/tapswarm
COPY --from=build /usr/local/bin/tapswarm /usr/local/bin/
ENV TAPSWARM_ONNXRUNTIME=/usr/lib/tapswarm/libonnxruntime.so
ENV TAPSWARM_AGENT_JAR=/usr/lib/tapswarm/u2.jar
USER 10001:10001
WORKDIR /var/lib/tapswarm
ENTRYPOINT ["/usr/local/bin/tapswarm"]
CMD ["--help"]
