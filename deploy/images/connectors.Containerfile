# `build` lays out the context: the program, and in system/ its libraries, CA certificates and time zones.
FROM scratch
LABEL org.opencontainers.image.description="Penstock's connectors" org.opencontainers.image.licenses="Apache-2.0"
COPY system/ /
COPY program /penstock-connectors
USER 65532:65532
ENTRYPOINT ["/penstock-connectors"]
