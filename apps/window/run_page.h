// The side panel's page for running algorithms and plug-ins.
#pragma once

#include "window/window.h"

GtkWidget *run_page_new(window *owner);
