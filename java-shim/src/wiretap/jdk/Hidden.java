package wiretap.jdk;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Stack traces leave this method out. */
@Retention(RetentionPolicy.RUNTIME)
public @interface Hidden {}
