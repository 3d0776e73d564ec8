# A Citus coordinator with two workers on one machine. After `docker compose -f deploy/citus-compose.yml up -d`:
#   DATABASE_URL=postgres://fanline:$CITUS_PASSWORD@127.0.0.1:5432/fanline npx fanline migrate --citus
name: fanline-citus

x-node: &node
  image: citusdata/citus:13.2.0
  restart: unless-stopped
  shm_size: 256mb
  # Each connection to the coordinator may open several to each worker.
  command: [postgres, -c, max_connections=300, -c, wal_level=logical]
  environment:
    POSTGRES_USER: fanline
    POSTGRES_PASSWORD: &password ${CITUS_PASSWORD:?choose a password}
    # The nodes sign in to one another with these, and so does psql below.
    PGUSER: fanline
    PGPASSWORD: *password
  healthcheck:
    test: [CMD, pg_isready, -h, 127.0.0.1]
    interval: 2s
    retries: 30

services:
  coordinator:
    <<: *node
    ports: ['127.0.0.1:5432:5432']
    volumes: ['coordinator:/var/lib/postgresql/data']

  worker-1:
    <<: *node
    volumes: ['worker-1:/var/lib/postgresql/data']

  worker-2:
    <<: *node
    volumes: ['worker-2:/var/lib/postgresql/data']

  add-workers:
    <<: *node
    restart: 'no'
    healthcheck: { disable: true }
    command:
      - psql
      - --host=coordinator
      - --set=ON_ERROR_STOP=1
      - --command=SELECT citus_set_coordinator_host('coordinator', 5432)
      - --command=SELECT citus_add_node('worker-1', 5432)
      - --command=SELECT citus_add_node('worker-2', 5432)
    depends_on:
      coordinator: { condition: service_healthy }
      worker-1: { condition: service_healthy }
      worker-2: { condition: service_healthy }

volumes:
  coordinator:
  worker-1:
  worker-2:
