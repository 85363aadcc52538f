name: clincoref

x-container: &container
  image: clincoref
  build:
    context: ..
    dockerfile: docker/Dockerfile
    args: [BASE_IMAGE]
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  service:
    <<: *container
    environment: [CLINCOREF_TOKEN]
    # Only this machine can call it. It speaks plain HTTP, so put a proxy with TLS before any other address.
    ports: ["127.0.0.1:8000:8000"]

  batch:
    <<: *container
    profiles: [batch]
    network_mode: none
    healthcheck: {disable: true}
    command: [run, /data/notes, /data/out]
