#include "hopsize/hopsize.h"
