find_package(Boost REQUIRED COMPONENTS context)
tilehost_layer(device Boost::context ${CMAKE_DL_LIBS})
