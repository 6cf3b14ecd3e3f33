package wiretap.launcher;

import static java.nio.file.attribute.PosixFilePermission.GROUP_WRITE;
import static java.nio.file.attribute.PosixFilePermission.OTHERS_WRITE;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Keeps a copy of the jar's native agent where only this user can change it. */
final class LibraryCache {
    /** The jar's folder with a sub-folder for the platform. */
    private static final String PLATFORMS = "wiretap/native/";

    private LibraryCache() {}

    /** Loads the agent from the first cache that can hold it, and returns its file. */
    static File load(File jar) throws IOException, Refusal {
        ZipFile archive = new ZipFile(jar);
        try {
            ZipEntry entry = libraryIn(archive);
            UserPrincipal user = currentUser();
            StringBuilder reasons = new StringBuilder();
            for (File cache : caches(user)) {
                try {
                    File library = unpack(archive, entry, cache, user);
                    System.load(library.getPath());
                    return library;
                } catch (IOException unusable) {
                    reasons.append("\n  ").append(cache).append(": ").append(unusable.getMessage());
                } catch (UnsatisfiedLinkError unloadable) {
                    // The folder may be mounted noexec.
                    reasons.append("\n  ").append(unloadable.getMessage());
                }
            }
            throw new Refusal("cannot unpack and load the agent (XDG_CACHE_HOME chooses another folder):" + reasons);
        } finally {
            archive.close();
        }
    }

    private static ZipEntry libraryIn(ZipFile archive) throws Refusal {
        String platform = System.getProperty("os.name") + "-" + System.getProperty("os.arch");
        ZipEntry library = archive.getEntry(PLATFORMS + platform + "/" + System.mapLibraryName("wiretap"));
        if (library != null) return library;
        String carried = "no platform";
        for (ZipEntry entry : Collections.list(archive.entries())) {
            if (entry.getName().startsWith(PLATFORMS) && !entry.isDirectory()) {
                carried = new File(entry.getName()).getParentFile().getName();
            }
        }
        throw new Refusal(archive.getName() + " was built for " + carried + ", and this JVM runs on " + platform);
    }

    /** A container's user may have no name to look up. */
    private static UserPrincipal currentUser() throws IOException {
        File process = new File("/proc/self");
        if (process.exists()) return Files.getOwner(process.toPath());
        String name = System.getProperty("user.name");
        return FileSystems.getDefault().getUserPrincipalLookupService().lookupPrincipalByName(name);
    }

    /** The cache of wiretap-tools, and then one for a user whose home is missing or read-only. */
    private static List<File> caches(UserPrincipal user) {
        List<File> caches = new ArrayList<File>();
        String chosen = System.getenv("XDG_CACHE_HOME");
        String home = System.getenv("HOME");
        if (chosen != null && chosen.startsWith("/")) {
            caches.add(new File(chosen, "wiretap"));
        } else if (home != null && home.startsWith("/") && new File(home).isDirectory()) {
            caches.add(new File(home, ".cache/wiretap"));
        }
        caches.add(new File(System.getProperty("java.io.tmpdir"), "wiretap-" + user.getName()).getAbsoluteFile());
        return caches;
    }

    private static File unpack(ZipFile archive, ZipEntry entry, File cache, UserPrincipal user)
            throws IOException, Refusal {
        if (cache.getPath().contains("=")) throw new IOException("a JVM cannot load an agent whose path has a '='");
        requirePrivate(cache, user);
        // Another user may own a link in the temporary folder, and turn it elsewhere after the check.
        File real = cache.getCanonicalFile();
        if (!real.equals(cache)) return unpack(archive, entry, real, user);

        // The jar's directory has the checksum and size, so a later start reads none of the content.
        File folder = new File(cache, "agent-" + Long.toHexString(entry.getSize() << 32 | entry.getCrc()));
        requirePrivate(folder, user);
        File library = new File(folder, new File(entry.getName()).getName());
        if (library.length() == entry.getSize()) return library;

        // Renamed into place, so that no JVM loads half a library or has a loaded one changed.
        File partial = File.createTempFile("unpacking", null, folder);
        try {
            copy(archive, entry, partial);
            if (!partial.renameTo(library)) throw new IOException("cannot replace " + library);
        } finally {
            partial.delete();
        }
        return library;
    }

    /** Makes the folder if need be. Whoever can write to it can run code in this user's JVMs. */
    private static void requirePrivate(File folder, UserPrincipal user) throws IOException {
        if (!folder.isDirectory()) {
            try {
                Files.createDirectories(
                        folder.toPath(),
                        PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            } catch (IOException failure) {
                throw new IOException("cannot make the folder (" + failure + ")");
            }
        }
        PosixFileAttributes found = Files.readAttributes(folder.toPath(), PosixFileAttributes.class);
        if (!found.owner().equals(user)
                || found.permissions().contains(GROUP_WRITE)
                || found.permissions().contains(OTHERS_WRITE)) {
            throw new IOException("other users can write to " + folder);
        }
    }

    private static void copy(ZipFile archive, ZipEntry entry, File to) throws IOException, Refusal {
        InputStream in = archive.getInputStream(entry);
        FileOutputStream out = new FileOutputStream(to);
        try {
            CRC32 checksum = new CRC32();
            byte[] buffer = new byte[1 << 16];
            for (int count; (count = in.read(buffer)) >= 0; ) {
                checksum.update(buffer, 0, count);
                out.write(buffer, 0, count);
            }
            if (checksum.getValue() != entry.getCrc()) throw new Refusal(archive.getName() + " is damaged");
            // Later starts trust any file of the right size.
            out.getFD().sync();
        } finally {
            out.close();
        }
    }
}
