# Two nodes of the demo on one database, at http://127.0.0.1:3000 and :3001.
#
#   export JWT_SECRET=$(openssl rand -hex 32) WEBHOOK_SECRET=$(openssl rand -hex 32) ENCRYPTION_KEY=$(openssl rand -base64 32)
#   docker compose -f docker/compose.yaml up --build
#
# The demo signs anybody in under any name, so its ports are published on loopback only.
name: nest-assistant

x-demo: &demo
  build:
    context: ..
    dockerfile: docker/Dockerfile
  init: true
  restart: unless-stopped
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy
  environment:
    DATABASE_URL: postgres://demo:${POSTGRES_PASSWORD:-demo}@postgres:5432/demo
    REDIS_URL: redis://redis:6379
    # A secret that each node generated for itself would be refused by the other.
    JWT_SECRET: ${JWT_SECRET:?set it to a random text of 32 characters or more}
    WEBHOOK_SECRET: ${WEBHOOK_SECRET:?set it to another random text}
    ENCRYPTION_KEY: ${ENCRYPTION_KEY:?set it to 32 random bytes in base64}
    # These are passed on from the shell, and stay unset if it has none.
    MODEL:
    OPENAI_API_KEY:
    OPENAI_BASE_URL:
    ANTHROPIC_API_KEY:
    ASSISTANT_LIMITS:
    CLIENT_WEBHOOK_URL:

services:
  demo-1:
    <<: *demo
    ports: ['127.0.0.1:3000:3000']

  demo-2:
    <<: *demo
    ports: ['127.0.0.1:3001:3000']

  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    environment:
      POSTGRES_USER: demo
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-demo}
    volumes: ['postgres:/var/lib/postgresql/data']
    healthcheck:
      # Over TCP: the temporary server of the first start answers on its socket only.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=demo]
      interval: 2s
      retries: 30

  redis:
    image: redis:7-alpine
    restart: unless-stopped
    # BullMQ loses jobs when Redis evicts keys.
    command: [redis-server, --maxmemory-policy, noeviction]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s
      retries: 30

volumes:
  postgres:
