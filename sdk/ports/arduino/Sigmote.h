/* Arduino finds a library by a header at the top of its src/. Where file names ignore case, that
 * cannot lie beside sigmote.h, so the packed library has one file: that text, and then this. */
#include <sigmote/esp.h>
