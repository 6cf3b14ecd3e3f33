package wiretap.annotations;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** The order in which an instance's methods may be called. {@code wiretap-tools protocols} checks it. */
@Documented
@Retention(RetentionPolicy.CLASS)
@Target(ElementType.TYPE)
public @interface Protocol {
    /** The protocol, such as {@code "{open; rec X. {write; X close; end}}"}. */
    String value();
}
