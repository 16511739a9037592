# PostgreSQL, two web servers, two workers and Caddy for HTTPS. See docs/deployment.md.
# Needs Compose 2.23.1 or newer, and DOMAIN and POSTGRES_PASSWORD in a file named .env.
name: fisherbeads

x-service: &service
  restart: unless-stopped
  logging:
    driver: local # rotates, so that logs cannot fill the disk

x-fisherbeads: &fisherbeads
  <<: *service
  build: .
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 20s
  depends_on:
    database:
      condition: service_healthy
  environment:
    FISHERBEADS_DATABASE_URL: postgresql://fisherbeads@database/fisherbeads
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    FISHERBEADS_PUBLIC_URL: https://${DOMAIN:?Set DOMAIN in .env}
    # Safe because the web servers publish no port: every request comes through Caddy.
    FISHERBEADS_TRUSTED_PROXIES: "*"
    FISHERBEADS_PROLIFIC_TOKEN: ${FISHERBEADS_PROLIFIC_TOKEN:-}

services:
  database:
    <<: *service
    image: postgres:15
    command: [postgres, -c, max_connections=200]
    shm_size: 256mb
    environment:
      POSTGRES_USER: fisherbeads
      POSTGRES_PASSWORD: *password
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # By TCP, since the server that first sets the database up listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, fisherbeads]
      interval: 5s
      start_period: 60s

  web-1: &web
    <<: *fisherbeads
    command: [fisherbeads, serve, --host, 0.0.0.0, --no-worker]
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - from urllib.request import urlopen; urlopen("http://127.0.0.1:8000/healthz")
      interval: 10s
      start_period: 60s

  web-2: *web

  worker:
    <<: *fisherbeads
    deploy:
      replicas: 2
    command: [fisherbeads, worker]
    healthcheck:
      test: [CMD-SHELL, find worker-alive -mmin -1 | grep -q .]
      interval: 10s
      start_period: 60s

  proxy:
    <<: *service
    image: caddy:2
    ports: ["80:80", "443:443"]
    depends_on:
      web-1:
        condition: service_healthy
      web-2:
        condition: service_healthy
    configs:
      - source: caddyfile
        target: /etc/caddy/Caddyfile
    volumes:
      - certificates:/data
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/"]
      interval: 10s

configs:
  caddyfile:
    content: |
      {
        admin off
        log {
          # Caddy's errors quote the request, with the recruiter's ids and the person's address.
          format filter {
            wrap console
            fields {
              request delete
            }
          }
        }
        servers {
          protocols h1 h2
          timeouts {
            read_header 20s
          }
        }
      }

      ${DOMAIN} {
        encode gzip
        # Researchers stay with one server, which remembers the forms that it has handled.
        reverse_proxy /dashboard* web-1:8000 web-2:8000 {
          lb_policy first
          health_uri /healthz
          health_interval 1s
          health_timeout 20s
        }
        # Browsers retry by themselves. Caddy's own retries can lose a request's body.
        reverse_proxy web-1:8000 web-2:8000 {
          health_uri /healthz
          health_interval 1s
          health_timeout 20s
        }
      }

      http://127.0.0.1:8080 {
        respond ok
      }

volumes:
  database:
  certificates:
