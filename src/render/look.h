// The numbers that the C and the GLSL drawing loops share. The shaders are given this file as it is, so it
// holds nothing but plain definitions.

// The smallest width that a point is drawn with, and the one up to which it is square.
#define POINT_LEAST_PIXELS 1.0F
#define POINT_SQUARE_PIXELS 3.0F

// An adapted point that would be no wider than this stays one pixel. Closing holes is enough there.
#define POINT_GROWS_FROM 1.6F

// How far, in widths of a pixel, something must lie behind its neighbours to count as seen through a hole.
#define HOLE_DEPTH_PIXELS 6.0F

// Eye-dome lighting: the slope past which a neighbour shades no more, and how much each side shades. They
// differ so that the two sides of a ridge do.
#define LIGHT_STEEPEST 7.0F
#define LIGHT_FROM_LEFT 0.22F
#define LIGHT_FROM_RIGHT 0.10F
#define LIGHT_FROM_ABOVE 0.22F
#define LIGHT_FROM_BELOW 0.10F

// Meshes are lit from the eye and by a lamp above its left shoulder. x is right, y down and z away.
#define LAMP_AMBIENT 0.33F
#define LAMP_HEAD 0.26F
#define LAMP_KEY 0.48F
#define LAMP_X (-0.38F)
#define LAMP_Y (-0.56F)
#define LAMP_Z (-0.736F)

// How much of the light an edge that is drawn takes away.
#define EDGE_DARKNESS 0.75F

// Edges would blacken a fine mesh, so they fade in a triangle that is less than this many of their half
// widths across.
#define EDGE_ROOM 6.0F

// A texture seen at a slant is filtered for its shorter step, but for no less than this of the longer's
// square.
#define TEXTURE_SHARPNESS 0.25F

// A ray through a volume goes this many steps at a time, and takes no more than so many of those stretches.
#define VOLUME_STRETCH_STEPS 4
#define VOLUME_MOST_STRETCHES 4000000.0F

// The share of its light with which a ray counts as stopped.
#define VOLUME_NEARLY_STOPPED 0.01F

// Where values change by less than this many bins of the curve over two voxels, the light has no direction.
#define FAINT_GRADIENT_BINS 48.0F
#define VOLUME_EVEN_BRIGHTNESS 0.8F

// A gradient is lit on the side that faces the ray. Over this range of their cosine both sides mix, since a
// sudden change would show as patches where a ray grazes.
#define VOLUME_GRAZING 0.6F

// How many steps deep a cut is lit as its plane.
#define VOLUME_CUT_STEPS 2.0F
#define VOLUME_SURFACE_CUT_STEPS 0.05F

// A ray is lit again once the first of these shares of its light has been taken, and twice in a stretch that
// takes the second.
#define VOLUME_LEAST_LIT 0.04F
#define VOLUME_FINELY_LIT 0.3F

// How often the place of a surface is sampled again, and how far inside it its colour is taken.
#define VOLUME_REFINEMENTS 2
#define VOLUME_SURFACE_COLOR_BINS 64.0F

// Of a slice that lies over another volume's.
#define VOLUME_OVERLAY_OPACITY 0.55F
