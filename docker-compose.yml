# Start with: SKILLTRIAGE_TOKEN=$(openssl rand -hex 24) docker compose up --build
# The defaults are for a first look on one machine: the port is on loopback, and ClickHouse's is not published.
services:
  skilltriage:
    build: .
    ports:
      - 127.0.0.1:8080:8080
    environment:
      SKILLTRIAGE_CLICKHOUSE: clickhouse://skilltriage:${CLICKHOUSE_PASSWORD:-skilltriage}@clickhouse:9000/skilltriage
      # With no token the server refuses to start, and says so.
      SKILLTRIAGE_TOKEN: ${SKILLTRIAGE_TOKEN:-}
    depends_on:
      clickhouse:
        condition: service_healthy
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, http://127.0.0.1:8080/healthz]
      interval: 10s
      timeout: 5s
      retries: 6
    stop_grace_period: 90s
    restart: unless-stopped

  clickhouse:
    image: clickhouse/clickhouse-server:26.7.2
    environment:
      CLICKHOUSE_DB: skilltriage
      CLICKHOUSE_USER: skilltriage
      CLICKHOUSE_PASSWORD: ${CLICKHOUSE_PASSWORD:-skilltriage}
    volumes:
      - clickhouse:/var/lib/clickhouse
    ulimits:
      nofile: 262144
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, http://127.0.0.1:8123/ping]
      interval: 5s
      timeout: 3s
      retries: 20
    restart: unless-stopped

volumes:
  clickhouse:
