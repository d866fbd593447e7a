# Three images, none of which runs as root: yieldminer, spark and hdfs. docker-compose.yml builds them.

FROM node:22-bookworm AS wheel
RUN apt-get update && apt-get install -y --no-install-recommends python3-pip
COPY . /source
RUN python3 -m pip wheel --no-deps --wheel-dir /wheel /source

FROM maven:3-eclipse-temurin-17 AS jars
COPY infra/hdfs/pom.xml /
RUN mvn -B -q -f /pom.xml dependency:copy-dependencies -DoutputDirectory=/jars

FROM python:3.11-slim-bookworm AS base
# A new volume takes the owner of the folder that it is mounted on.
RUN apt-get update && apt-get install -y --no-install-recommends curl && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home yieldminer \
    && install -d -o yieldminer -g yieldminer -m 700 /var/lib/yieldminer /var/lib/store /var/lib/hdfs

# The server and plain workers.
FROM base AS yieldminer
COPY infra/requirements.txt /pins.txt
RUN --mount=from=wheel,source=/wheel,target=/wheel \
    pip install --no-cache-dir -c /pins.txt "$(echo /wheel/*.whl)[cluster,postgres]"
USER yieldminer

# Spark's master and workers, and the workers that drive it. The JDK also runs programs in Java.
FROM yieldminer AS spark
USER root
RUN apt-get update && apt-get install -y --no-install-recommends openjdk-17-jdk-headless procps \
    && rm -rf /var/lib/apt/lists/* \
    && pip install --no-cache-dir -c /pins.txt pyspark
USER yieldminer

FROM base AS hdfs
RUN apt-get update && apt-get install -y --no-install-recommends openjdk-17-jre-headless && rm -rf /var/lib/apt/lists/*
COPY --from=jars /jars /opt/hdfs/jars
COPY infra/hdfs/hdfs infra/hdfs/core-site.xml /opt/hdfs/
ENV CLASSPATH=/opt/hdfs/jars/* PATH=/opt/hdfs:$PATH
USER yieldminer
