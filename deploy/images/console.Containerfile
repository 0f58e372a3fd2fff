# `build` lays out the context: the program, and in system/ its libraries, CA certificates and time zones.
FROM scratch
LABEL org.opencontainers.image.description="The Penstock console" org.opencontainers.image.licenses="Apache-2.0"
COPY system/ /
COPY program /penstock
USER 65532:65532
ENTRYPOINT ["/penstock"]
CMD ["console", "--in-cluster"]
