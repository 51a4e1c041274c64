# docs/deploy.md says how to start it. Ports are published on loopback only.
name: kgguard

x-store: &store ${KGGUARD_STORE:-bolt://neo4j:7687}

x-login: &login
  NEO4J_USERNAME: neo4j
  NEO4J_PASSWORD: ${NEO4J_PASSWORD:?set it in docker/.env}

x-kgguard: &kgguard
  build: &build
    context: ..
    dockerfile: docker/Dockerfile
  environment: *login
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  stop_grace_period: 1m
  depends_on:
    install: { condition: service_completed_successfully }
  healthcheck:
    test: [CMD, kgguard, status, --store, *store]
    interval: 1m
    timeout: 30s

x-judge: &judge
  <<: *kgguard
  build:
    <<: *build
    args: { EXTRAS: "celery,hf,openai" }
  command: [worker, --store, *store, --judge, "${KGGUARD_JUDGE:-hf:HuggingFaceTB/SmolLM2-1.7B-Instruct}"]
  environment:
    <<: *login
    KGGUARD_BROKER: redis://:${REDIS_PASSWORD:?set it in docker/.env}@${REDIS_HOST:-redis}:${REDIS_PORT:-6379}/0
    OPENAI_API_KEY:
    OPENAI_BASE_URL:
  volumes: ["models:/home/kgguard/.cache"]
  depends_on:
    install: { condition: service_completed_successfully }
    redis: { condition: service_healthy }

services:
  neo4j:
    image: neo4j:5.26-community
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?set it in docker/.env}
      NEO4J_PLUGINS: '["apoc"]'
      NEO4J_apoc_trigger_enabled: "true"
      NEO4J_apoc_trigger_refresh: "1000"
      NEO4J_dbms_usage__report_enabled: "false"
    ports: ["127.0.0.1:7474:7474", "127.0.0.1:7687:7687"]
    volumes: ["graph:/data"]
    restart: unless-stopped
    healthcheck:
      test: [CMD-SHELL, 'NEO4J_USERNAME=neo4j NEO4J_PASSWORD="$${NEO4J_AUTH#neo4j/}" cypher-shell "RETURN 1"']
      interval: 15s
      timeout: 15s
      start_period: 2m

  # It carries only the ids of cases, which the store holds, so it keeps nothing on disk.
  redis:
    image: redis:7.2-alpine
    command: [redis-server, --port, "${REDIS_PORT:-6379}", --save, "", --requirepass, "${REDIS_PASSWORD:?set it in docker/.env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in docker/.env}
    profiles: [cpu, gpu]
    restart: unless-stopped
    healthcheck:
      test: [CMD, redis-cli, -e, -p, "${REDIS_PORT:-6379}", ping]
      interval: 10s

  install:
    <<: *kgguard
    command: [install, --store, *store, --config, kgguard.toml]
    volumes: ["./kgguard.toml:/data/kgguard.toml:ro"]
    restart: "no"
    depends_on:
      neo4j: { condition: service_healthy }
    healthcheck: { disable: true }

  watch:
    <<: *kgguard
    command: [watch, --store, *store]

  serve:
    <<: *kgguard
    command: [serve, --store, *store, --host, 0.0.0.0, --port, &port "${KGGUARD_PORT:-8000}"]
    environment:
      <<: *login
      KGGUARD_TOKEN: ${KGGUARD_TOKEN:?set it in docker/.env}
    ports: ["127.0.0.1:${KGGUARD_PORT:-8000}:${KGGUARD_PORT:-8000}"]
    healthcheck:
      test: [CMD, python, -c, "import sys, urllib.request as u; u.urlopen(f'http://127.0.0.1:{sys.argv[1]}/health')", *port]
      interval: 15s
      start_period: 30s

  judge:
    <<: *judge
    profiles: [cpu]

  judge-gpu:
    <<: *judge
    profiles: [gpu]
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, count: 1, capabilities: [gpu] }]

volumes:
  graph:
  models:
