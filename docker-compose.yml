# `docker compose up -d` starts the three servers, for a Fanline that runs on this machine with:
#   DATABASE_URL=postgres://fanline:fanline@127.0.0.1:5432/fanline
#   REDIS_URL=redis://127.0.0.1:6379
#   NATS_URL=nats://127.0.0.1:4222
# `docker compose --profile fanline up -d` also migrates and runs Fanline; it needs JWT_SECRET or JWKS_URL.
name: fanline

x-fanline: &fanline
  profiles: [fanline]
  build: .
  environment:
    DATABASE_URL: postgres://fanline:fanline@postgres:5432/fanline
    REDIS_URL: redis://redis:6379
    NATS_URL: nats://nats:4222
    JWT_SECRET: ${JWT_SECRET:-}
    JWKS_URL: ${JWKS_URL:-}
    JWT_ISSUER: ${JWT_ISSUER:-}
    JWT_AUDIENCE: ${JWT_AUDIENCE:-}
    SERVICE_KEY: ${SERVICE_KEY:-}
    WEBHOOK_URLS: ${WEBHOOK_URLS:-}
    WEBHOOK_SECRET: ${WEBHOOK_SECRET:-}

services:
  postgres:
    image: postgres:17-alpine
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: fanline
      POSTGRES_PASSWORD: fanline
    ports: ['127.0.0.1:5432:5432']
    volumes: ['postgres:/var/lib/postgresql/data']
    healthcheck:
      # Over TCP, since the server that runs during the first start listens only on its socket.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, fanline]
      interval: 2s
      retries: 30

  # No volume: timelines refill from Postgres.
  redis:
    image: redis:7-alpine
    restart: unless-stopped
    command: [redis-server, --save, '', --maxmemory, 512mb, --maxmemory-policy, volatile-lru]
    ports: ['127.0.0.1:6379:6379']
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s
      retries: 30

  nats:
    image: nats:2-alpine
    restart: unless-stopped
    command: [nats-server, --jetstream, --store_dir, /data, --http_port, '8222']
    ports: ['127.0.0.1:4222:4222']
    volumes: ['nats:/data']
    healthcheck:
      test: [CMD, wget, -q, --spider, 'http://127.0.0.1:8222/healthz']
      interval: 2s
      retries: 30

  migrate:
    <<: *fanline
    command: [migrate]
    healthcheck: { disable: true }
    depends_on:
      postgres: { condition: service_healthy }

  # It has every role: gateway, users, posts, feed, activity and worker. The image's health check asks /readyz.
  fanline:
    <<: *fanline
    restart: unless-stopped
    stop_grace_period: 30s
    ports: ['127.0.0.1:4000:4000']
    depends_on:
      migrate: { condition: service_completed_successfully }
      redis: { condition: service_healthy }
      nats: { condition: service_healthy }

volumes:
  postgres:
  nats:
