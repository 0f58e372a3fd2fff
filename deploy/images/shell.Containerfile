# `build` lays out the context: the element's files, and in system/ busybox, kcat, jq and their libraries.
FROM scratch
LABEL org.opencontainers.image.description="An example of a plain element, in shell"
COPY system/ /
COPY element/ /element/
USER 65532:65532
ENTRYPOINT ["/element/headroom"]
