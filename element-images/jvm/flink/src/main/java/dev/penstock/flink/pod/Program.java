package dev.penstock.flink.pod;

import dev.penstock.core.Pod;
import dev.penstock.flink.job.Blueprint;
import java.io.File;
import java.util.List;
import org.apache.flink.util.FileUtils;

/** The command line that every element's program has. */
public final class Program {
    private Program() {}

    public static void main(String[] arguments, String descriptions, Blueprint blueprint) {
        // Flink warns of much that is as it should be. A job's failures reach us through its REST API.
        System.getProperties()
                .putIfAbsent("org.slf4j.simpleLogger.log.org.apache", Pod.setting("PENSTOCK_LOG", "error"));
        if (List.of(arguments).equals(List.of("pipe"))) {
            System.exit(Pipe.serve(blueprint));
        } else if (arguments.length == 0) {
            useFreshTemporaryFolder();
        }
        Pod.main(arguments, descriptions, new Driver(blueprint));
    }

    /** Flink unpacks some 60 MB of jars at each start, which a container that is killed would leave behind. */
    private static void useFreshTemporaryFolder() {
        File folder = new File(Pod.setting("PENSTOCK_SCRATCH", "/var/run/penstock"), "flink");
        FileUtils.deleteDirectoryQuietly(folder);
        if (folder.mkdir()) {
            System.setProperty("java.io.tmpdir", folder.getAbsolutePath());
        }
    }
}
