# Beside tilehost/, so that one include folder serves both <EvTensorAbi.h> and <tilehost/ev.h>.
file(CREATE_LINK tilehost/dialects/sima_ev/include/EvTensorAbi.h "${PROJECT_BINARY_DIR}/include/EvTensorAbi.h" SYMBOLIC)
install(FILES include/EvTensorAbi.h DESTINATION include)
tilehost_layer(sima_ev)
