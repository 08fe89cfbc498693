// XeTLA programs check their results with MKL's CBLAS calls. The system's CBLAS stands in; link it with -lopenblas.
#pragma once

#include <cblas.h>
