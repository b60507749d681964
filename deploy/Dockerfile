# From the repository's root: docker build --file deploy/Dockerfile --tag tiltyard:0.1.0 .
FROM python:3.11-slim-bookworm AS build
COPY . /source
RUN python -m venv /opt/tiltyard \
    && /opt/tiltyard/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source

FROM python:3.11-slim-bookworm
COPY --from=build /opt/tiltyard /opt/tiltyard
RUN useradd --uid 10001 --no-create-home --shell /usr/sbin/nologin tiltyard \
    && install --directory --owner 10001 --mode 0700 /data
USER 10001
ENV PATH=/opt/tiltyard/bin:$PATH \
    TILTYARD_HOST=0.0.0.0 \
    TILTYARD_DATA=/data \
    TILTYARD_METRICS_PORT=9100 \
    TILTYARD_LOG_FORMAT=json
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=5s --timeout=3s --start-period=30s \
    CMD ["python", "-c", "import urllib.request as web; web.urlopen('http://127.0.0.1:9100/healthz')"]
ENTRYPOINT ["tiltyard"]
CMD ["serve"]
