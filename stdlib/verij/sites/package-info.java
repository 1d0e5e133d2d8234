/**
 * Work sites on which machines carry material over segments of track, after AdaptiveFlow as Mrvaljevic's 2020 thesis
 * describes it. A model extends {@link verij.sites.Site} and declares the site's data; {@code verij site} writes one
 * from AdaptiveFlow's XML files. Units are metres, seconds and tonnes.
 */
package verij.sites;
