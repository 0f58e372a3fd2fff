package dev.penstock.flink.pod;

import dev.penstock.core.Json;
import dev.penstock.core.Unusable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;

/**
 * What a stage's pod leaves on its volume for the next.
 *
 * @param firstRun the run in which the stage first ran on Flink
 * @param job the id of the job that was last submitted, or was about to be; null once that is stopped
 * @param digest of all that went into that job
 * @param shape of that job's state
 * @param from the newest state that is known of; null if there is none
 */
record Note(int version, long firstRun, long run, String job, String digest, String shape, Snapshot from) {
    private static final int VERSION = 1;

    record Snapshot(String path, String shape) {}

    static Note read(Path file, long run) throws IOException {
        if (!Files.exists(file)) {
            return new Note(VERSION, run, run, null, null, null, null);
        }
        Note note = Json.MAPPER.readValue(file.toFile(), Note.class);
        if (note.version > VERSION) {
            throw new Unusable("a later release wrote " + file + "; go back to that release");
        }
        return note;
    }

    Note write(Path file) throws IOException {
        Path next = file.resolveSibling(file.getFileName() + ".next");
        Files.deleteIfExists(next);
        Files.write(next, Json.MAPPER.writeValueAsBytes(this), StandardOpenOption.CREATE_NEW, StandardOpenOption.SYNC);
        Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
        return this;
    }

    /** Its job has written this checkpoint or savepoint. */
    Note at(String path) {
        return new Note(VERSION, firstRun, run, job, digest, shape, new Snapshot(path, shape));
    }

    Note stopped() {
        return new Note(VERSION, firstRun, run, null, null, null, from);
    }

    /** A new run starts with no state. */
    Note submitting(long nextRun, String nextJob, String nextDigest, String nextShape) {
        return new Note(VERSION, firstRun, nextRun, nextJob, nextDigest, nextShape, nextRun == run ? from : null);
    }
}
