# The image has no embedded engine: it is for use beside a ClickHouse server, as in docker-compose.yml.
FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN make build

FROM alpine:3.22
COPY --from=build /src/bin/skilltriage /usr/local/bin/skilltriage
USER nobody
ENV SKILLTRIAGE_LISTEN=0.0.0.0:8080
EXPOSE 8080
ENTRYPOINT ["skilltriage"]
CMD ["serve"]
