# One image for the manager and the node agent. It cross-compiles, so any --platform builds without emulation.
FROM --platform=$BUILDPLATFORM docker.io/library/golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY api api
COPY cmd cmd
COPY controllers controllers
COPY internal internal
ARG TARGETARCH
ARG VERSION=devel
# GOFIPS140 links Go's validated cryptographic module, and turns FIPS mode on. It needs no cgo.
RUN CGO_ENABLED=0 GOOS=linux GOARCH=$TARGETARCH GOFIPS140=v1.0.0 go build -trimpath \
    -ldflags "-s -w -X mcremediation.io/operator/internal/version.version=$VERSION" \
    -o /out/ ./cmd/manager ./cmd/node-agent

FROM scratch
LABEL org.opencontainers.image.title="MCRemediation" \
      org.opencontainers.image.description="Recovers nodes and pools that the Machine Config Operator has left stuck" \
      org.opencontainers.image.licenses="Apache-2.0"
COPY LICENSE /licenses/LICENSE
COPY --from=build /out/manager /out/node-agent /
# Old FIPS clusters speak only TLS 1.2 without Extended Master Secret, which FIPS mode would refuse.
# A peer that offers it still gets it. The setting needs Go 1.26.6.
ENV GODEBUG=fips140ems=0
USER 65532:65532
ENTRYPOINT ["/manager"]
