# One image for batch runs and for the service. Build it from the repository's root:
#   docker build -f docker/Dockerfile -t clincoref .
# Any Linux base with glibc and a python3 of 3.11 or later that has the venv module will do.
ARG BASE_IMAGE=python:3.11-slim

FROM ${BASE_IMAGE} AS build
COPY . /source
RUN python3 -m venv /opt/clincoref && /opt/clincoref/bin/pip install --no-cache-dir '/source[pbj]'

FROM ${BASE_IMAGE}
COPY --from=build /opt/clincoref /opt/clincoref
ENV PATH=/opt/clincoref/bin:$PATH
# A number, so that Kubernetes can tell that it is not root. Nothing needs an account or a home.
USER 10001:10001
WORKDIR /data
EXPOSE 8000
HEALTHCHECK --interval=30s --timeout=10s --start-period=60s \
    CMD ["python3", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/health'); assert c.getresponse().status == 200"]
ENTRYPOINT ["clincoref"]
# Published ports do not reach a container's loopback, so this needs CLINCOREF_TOKEN and stops without it.
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]
