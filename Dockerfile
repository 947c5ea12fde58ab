FROM --platform=$BUILDPLATFORM docker.io/library/golang:1.26 AS build
ARG TARGETARCH VERSION
WORKDIR /src
COPY . .
RUN CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath -ldflags="-s -w -X main.version=$VERSION" -o /rootfs/quietbench ./cmd/quietbench
# The archive and Prometheus may be behind TLS.
RUN install -D -m 644 /etc/ssl/certs/ca-certificates.crt /rootfs/etc/ssl/certs/ca-certificates.crt

FROM scratch
COPY --from=build /rootfs/ /
USER 65532:65532
ENTRYPOINT ["/quietbench"]
