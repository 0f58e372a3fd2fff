# `build` lays out the context: a module of element-images/jvm, a Java runtime made by jlink, and in system/ what that needs.
FROM scratch
LABEL org.opencontainers.image.description="Penstock's elements on the JVM"
COPY system/ /
COPY java/ /opt/java/
COPY libs/ /opt/element/
USER 65532:65532
ENTRYPOINT ["/opt/java/bin/java", "-cp", "/opt/element/*", "@/opt/element/java.args"]
