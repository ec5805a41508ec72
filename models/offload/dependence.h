#include "dependence/dependence.h"
